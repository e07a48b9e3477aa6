TOKEN = "writes-0123456789abcdef"
READ_TOKEN = "reads-0123456789abcdef"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}
