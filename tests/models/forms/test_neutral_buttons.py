"""The shipped filter goes by what a form asks for. None of these forms is in its training data."""

import pytest

from formgrove.models.pages.extraction import extract

# A field is "label=name", then ":" and a type or its options. "POST" first sets the method.
SEARCHES = {
    "flights": "POST; From=origin; To=destination; Depart=out:date; Return=back:date; "
    "Passengers=adults:number",
    "hotels": "Where to?=dest; Arriving=ci:date; Leaving=co:date; Guests=g:1,2,3",
    "jobs": "Position=pos; Near=loc; Contract=ct:Any,Permanent,Temporary",
    "cars": "POST; Make=mk:Any make,Audi,Ford; Model=md; Up to=pmax:number",
    "books": "Writer's last name=au; Words in the title=ti; ISBN=isbn",
    "wines": "Grape=gr:All,Merlot,Syrah; Vintage=v:number; Winery=w",
    "German flats": "POST; Stadtteil=st; Kaltmiete bis=km:number; Zimmer ab=zi:egal,1,2,3",
    "French jobs": "Intitulé du poste=poste; Localité=lieu; Contrat=c:Tous,CDI,CDD",
    "Spanish hotels": "POST; ¿Adónde vas?=d; Fecha de entrada=fe:date; Fecha de salida=fs:date",
    "Russian cars": "Марка авто=m:Любая,Лада,Kia; Год выпуска от=g:number; Цена до=c",
    "Japanese flats": "沿線=ensen:指定なし,山手線,中央線; 賃料=chinryo:5万円,8万円; 駅徒歩=toho",
    "Finnish flats": "Sijainti=sijainti; Huoneita=h:Kaikki,1,2,3; Hinta enintään=hinta:number",
    "Greek ferries": "POST; Από=apo; Προς=pros; Αναχώρηση=im:date; Επιβάτες=ep:1,2,3",
}
OTHERS = {
    "contact": "Your name=n; Reply to=reply:email; How can we help?=body:textarea",
    "booking request": "POST; Arriving=ci:date; Leaving=co:date; Guests=g:1,2,3; "
    "Room=r:Single,Double; Name=name; E-mail=mail",
    "table": "POST; Day=d:date; Time=t:18:00,19:00; Party size=p:number; Name=n; Phone=ph",
    "flight quote": "From=origin; To=destination; Depart=out:date; Name=n; Email=e:email",
    "test drive": "POST; Model=md:Polo,Golf; Preferred date=d:date; Full name=fn; Mobile=m:tel",
    "sign-up": "First name=fn; Last name=ln; Email=e; Country=c:Chad,Chile,China",
    "login": "Member=m; PIN=p:password",
    "newsletter": "Get our weekly letter=address:email",
    "plain newsletter": "E-mail=e",
    "comment": "Nickname=nick; Your thoughts=text:textarea",
    "poll": "POST; Best editor?=answer:radio",
    "cart": "POST; Size=size:S,M,L; Qty=qty:number",
    "German booking": "POST; Anreisetag=an:date; Abreisetag=ab:date; Personen=p:1,2,3; "
    "Vor- und Nachname=name; Telefonnummer=nr",
    "French contact": "POST; Nom et prénom=nom; Adresse électronique=adr; Votre texte=t:textarea",
    "Spanish sign-up": "POST; Nombre=nombre; Apellidos=ap; Correo=correo; Provincia=p:Ávila,León",
    "Russian callback": "POST; Как вас зовут=imya; Номер телефона=nomer",
    "Italian cart": "POST; Taglia=t:40,42,44; Quantità=qta:number",
    "Japanese newsletter": "メールアドレスを入力=addr",
    "Finnish booking": "POST; Saapuminen=s:date; Lähtö=l:date; Nimi=nimi; Sähköposti=sp:email",
    "Greek contact": "Όνομα=onoma; Email=email; Μήνυμα=m:textarea",
}
BUTTONS = ["<button>Go</button>", "<button>OK</button>", "<input type=submit value=Submit>", ""]


def control(field):
    label, _, rest = field.partition("=")
    name, _, kind = rest.partition(":")
    if "," in kind:
        options = "".join(f"<option>{option}" for option in kind.split(","))
        return f"<label>{label} <select name={name}>{options}</select></label>"
    if kind == "radio":
        return label + "".join(f"<input type=radio name={name} value={v}> {v}" for v in "xyz")
    if kind == "textarea":
        return f"<label>{label} <textarea name={name}></textarea></label>"
    return f"<label>{label} <input name={name} type='{kind}'></label>"


def kinds(fields, button):
    method = "post" if fields.startswith("POST") else "get"
    controls = "".join(map(control, fields.removeprefix("POST; ").split("; ")))
    html = f"<form method={method} action=/next>{controls}{button}</form>"
    return [form.kind for form in extract("https://a.example/", html).forms]


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_needs_no_word_for_search(name):
    assert [kinds(SEARCHES[name], button) for button in BUTTONS] == [["structured"]] * len(BUTTONS)


@pytest.mark.parametrize("name", OTHERS)
def test_a_neutral_button_admits_no_other_form(name):
    assert [kinds(OTHERS[name], button) for button in BUTTONS] == [[]] * len(BUTTONS)
