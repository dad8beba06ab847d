import os
import re
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from core.models import Space
from search.sources import tokens
from search.sources.http import SourceError
from search.sources.interface import Config

LOCAL_NAMES = ("memory", "documents", "yaml")


def check_name(name: str) -> None:
    if name in LOCAL_NAMES:
        raise ValidationError("This name stands for local memory.")


def check_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or re.search(r"[\s@?#\\]", url):
        raise ValidationError("Give an address such as https://jira.example.com, without login or query.")


class OutsideSource(models.Model):
    """A service that an operator attached to a space. Not a `Thing`, so no journal or export holds it."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(
        max_length=50,
        validators=[RegexValidator(r"\A[a-z0-9_-]+\Z", "Use a to z, digits, - and _."), check_name],
        help_text="What agents call it, such as jira.",
    )
    type = models.CharField(max_length=100)
    url = models.CharField(
        "address",
        max_length=500,
        validators=[check_address],
        help_text="Its home page, without /rest or /api.",
    )
    username = models.CharField(
        max_length=254, blank=True, help_text="For Jira Cloud, the e-mail address of the token's account."
    )
    sealed_token = models.TextField(blank=True, editable=False)
    token_variable = models.CharField(
        max_length=100,
        blank=True,
        # Otherwise a source could be made to send the secret key or the database's password.
        validators=[RegexValidator(r"\A[A-Z][A-Z0-9_]*_TOKEN\Z", "Give a name that ends in _TOKEN.")],
        help_text="In place of a token: the server's environment variable that holds it, such as JIRA_TOKEN.",
    )
    scope = models.CharField(
        max_length=500,
        blank=True,
        help_text="Jira: project keys, such as OPS, WEB. GitLab: group:PATH or project:PATH. "
        "If empty, this space's agents can read all that the token can.",
    )
    deadline_seconds = models.FloatField(
        default=10,
        validators=[MinValueValidator(0.1), MaxValueValidator(60)],
        help_text="For a whole search.",
    )
    enabled = models.BooleanField(default=True)

    failures = models.IntegerField("failures in a row", default=0, editable=False)
    # Only its code, since its message may quote a question.
    last_failure = models.CharField(blank=True, editable=False)
    resting_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="one_source_for_a_name")]

    def __str__(self) -> str:
        return self.name

    def config(self) -> Config:
        token = tokens.unseal(self.sealed_token) if self.sealed_token else ""
        if self.token_variable:
            token = os.environ.get(self.token_variable, "").strip()
            if not (token and tokens.is_well_formed(token)):
                raise SourceError("misconfigured", f"The server has no token in {self.token_variable}.")
        return Config(self.url.rstrip("/"), self.username, self.scope, token)
