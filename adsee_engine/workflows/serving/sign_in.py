"""Who may use a shared dashboard."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from adsee_engine.errors import InputError

AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")


@dataclass(frozen=True)
class SignIn:
    auth: dict[str, Any]  # as st.login wants it
    emails: tuple[str, ...]  # patterns, such as *@example.com

    @property
    def url(self) -> str:
        return self.auth["redirect_uri"].removesuffix("/oauth2callback")

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def allows(self, email: str) -> bool:
        return any(fnmatchcase(email.lower(), pattern.lower()) for pattern in self.emails)


def read_sign_in(path: Path) -> SignIn:
    """A public provider signs in anybody at all, so the file must also say who is let in."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}") from error
    auth, emails = settings.get("auth", {}), settings.get("access", {}).get("emails")
    if missing := [key for key in AUTH_KEYS if not auth.get(key)]:
        raise InputError(f"{path} lacks {', '.join(missing)} under [auth].")
    if not emails or not isinstance(emails, list):
        raise InputError(
            f'{path} must list who may sign in, as emails = ["*@example.com"] under [access].'
        )
    return SignIn(auth, tuple(emails))
