"""Names accounts for people to read."""

from trendtop.core.model.snapshot import Authority


def account_name(handle: str, account_id: str) -> str:
    """Return "@handle", or the account's id if its handle is not known."""
    return f"@{handle}" if handle else account_id


def authority_reason(authority: Authority) -> str:
    """Say why an account is listed and, if they do, why its numbers count for less."""
    return "; ".join(filter(None, (authority.reason, authority.caution)))
