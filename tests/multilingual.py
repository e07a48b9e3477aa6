"""Made-up search pages on four topics in four languages. Each site's form is a bare box."""

import random

from formgrove.models import Source, extract

_BOILERPLATE = {
    "en": "Contact, Privacy policy, About us, Newsletter, Terms of use, Sign in, Help",
    "de": "Kontakt, Datenschutz, Impressum, Über uns, Anmelden, Hilfe, Startseite",
    "es": "Contacto, Privacidad, Aviso legal, Quiénes somos, Acceder, Ayuda, Inicio",
    "ru": "Контакты, Конфиденциальность, О компании, Войти, Помощь, Главная, Подписка",
}
_PHRASES = {
    "recipes": {
        "en": "recipes, baking cakes, chicken soup, ingredients, desserts, cooking dinner, salads",
        "de": "Rezepte, Kuchen backen, Hühnersuppe, Zutaten, Nachtisch, Kochen, Salate",
        "es": "recetas, hornear tartas, sopa de pollo, ingredientes, postres, cocinar, ensaladas",
        "ru": "рецепты, выпечка, куриный суп, ингредиенты, десерты, кулинария, салаты",
    },
    "cars": {
        "en": "used cars, diesel engine, tyres, car dealers, mileage, gearbox, vehicles",
        "de": "Gebrauchtwagen, Dieselmotor, Reifen, Autohändler, Neuwagen, Getriebe, Fahrzeuge",
        "es": "coches usados, motor diésel, neumáticos, concesionarios, furgonetas, vehículos",
        "ru": "автомобили с пробегом, дизельный двигатель, шины, автосалоны, коробка передач",
    },
    "universities": {
        "en": "university, students, faculty, admissions, degree courses, campus, professors",
        "de": "Universität, Studierende, Fakultät, Zulassung, Studiengänge, Vorlesungen",
        "es": "universidad, estudiantes, facultad, matrícula, grados y másteres, profesores",
        "ru": "университет, студенты, факультет, абитуриентам, кафедры, преподаватели",
    },
    "football": {
        "en": "football, league table, goals, strikers, match results, stadium, goalkeeper",
        "de": "Fußball, Bundesliga, Tore, Stürmer, Spielergebnisse, Stadion, Torwart",
        "es": "fútbol, liga, goles, delanteros, resultados de partidos, estadio, portero",
        "ru": "футбол, чемпионат, голы, нападающие, результаты матчей, стадион, вратарь",
    },
}
TOPICS = ("recipes", "cars", "universities")
"""Those of `crawl`. Football is left for a topic that comes later."""
LANGUAGES = tuple(_BOILERPLATE)


def page(topic, language, number=0, url=None, form=""):
    url = url or f"https://{language}{number}.{topic[::-1]}{language}{number}.example/"
    phrases = random.Random(f"{url}{topic}").sample(_PHRASES[topic][language].split(", "), 4)
    menu = [*phrases[1:], *_BOILERPLATE[language].split(", ")]
    links = "".join(f'<a href="/{at}">{text}</a> ' for at, text in enumerate(menu))
    html = (
        f'<html lang="{language}"><title>{phrases[0]}, {phrases[1]}</title><nav>{links}</nav>'
        f"<h1>{phrases[2]}</h1><p>{'. '.join(phrases)}. {_BOILERPLATE[language]}.</p>"
    )
    form = form or '<form action="/find" role="search"><input type="search" name="q"></form>'
    return {"url": url, "html": html + form, "searchable": True, "label": topic}


def crawl(topics=TOPICS, numbers=range(3), languages=LANGUAGES):
    return [page(t, language, n) for t in topics for language in languages for n in numbers]


def source_of(record):
    features = extract(record["url"], record["html"], searchable=True)
    return Source.of(features.forms[0], [features])
