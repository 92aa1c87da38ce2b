"""Names accounts for people to read."""


def account_name(handle: str, account_id: str) -> str:
    """Return "@handle", or the account's id if its handle is not known."""
    return f"@{handle}" if handle else account_id
