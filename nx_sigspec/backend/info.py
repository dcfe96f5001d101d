def get_info() -> dict[str, object]:
    return {"functions": {}}
