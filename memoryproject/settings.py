"""Django's settings. The server's own are `MEMORY_*` variables, declared where they are used."""

from psycopg.conninfo import conninfo_to_dict

from memoryproject import instance
from memoryproject.console import theme
from memoryproject.paths import APPS_DIR, make_apps_importable

make_apps_importable()

from core.access import limits  # noqa: E402
from core.options import Option  # noqa: E402

_HOSTS = Option(
    "MEMORY_ALLOWED_HOSTS", "", "the host names that clients may use besides loopback, separated by commas"
)
_BEHIND_TLS = Option("MEMORY_BEHIND_TLS", False, "whether a proxy in front serves HTTPS")
_POOL_SIZE = Option("MEMORY_DATABASE_POOL", 20, "the most connections to Postgres that one process opens")
_LOG_LEVEL = Option("MEMORY_LOG_LEVEL", "INFO", "the lowest level to log: DEBUG, INFO, WARNING or ERROR")

DEBUG = False
SECRET_KEY = instance.secret_key()
_NAMES = _HOSTS.value.replace(",", " ").split()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_NAMES]
ROOT_URLCONF = "memoryproject.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "memoryproject.console.formats"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES.value

PROJECT_PACKAGES = ("core", "graph", "search", "agents")

INSTALLED_APPS = [
    "memoryproject",
    "unfold",
    "unfold.contrib.filters",
    "unfold.contrib.forms",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.postgres",
    "django.contrib.humanize",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "core",
    "core.llm",
    "graph",
    "graph.analytics",
    "search",
    "search.duplicates",
    "search.sources",
    "agents",
    "agents.certificates",
    "agents.documents",
    "agents.experience",
    "agents.extraction",
    "agents.causal",
]

MIDDLEWARE = [
    "memoryproject.http.middleware.note_route",
    "core.web.middleware.name_a_refused_host",
    "django.middleware.security.SecurityMiddleware",
    "core.web.middleware.ignore_trailing_slash",
    "core.web.middleware.serve_api",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "core.admin.middleware.AdminMiddleware",
]
CSRF_FAILURE_VIEW = "core.admin.middleware.csrf_failure"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [APPS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

# Served straight from the installed packages, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

_database = {"connect_timeout": 3, **conninfo_to_dict(instance.database_url())}
DATABASES = {
    "default": {
        "ENGINE": "core.postgres",
        "NAME": _database.pop("dbname", ""),
        **{name.upper(): _database.pop(name, "") for name in ("user", "password", "host", "port")},
        "OPTIONS": {
            **_database,
            "pool": {
                "min_size": 1,
                "max_size": _POOL_SIZE.value,
                "timeout": 3,
                "max_idle": 60,
                "reconnect_timeout": 4,  # then a request starts afresh; by default it backs off for minutes
            },
        },
    }
}

REDIS_URL = instance.redis_url()
CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://").replace("?db=", "?virtual_host=")
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 3, "socket_timeout": 10, "polling_interval": 5}
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

if _BEHIND_TLS.value:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz", "^readyz", "^metrics"]  # asked of each host, past the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    # A proxy may put its own name for us in Host, and then a login's Origin matches only this way.
    USE_X_FORWARDED_HOST = True
    CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in _NAMES if host[0] not in "*."]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

REST_FRAMEWORK = {
    # core.web.views checks keys and roles.
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
    "DEFAULT_PARSER_CLASSES": ["core.web.parsing.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["core.web.rendering.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "core.web.parsing.Negotiation",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "core.web.schema.AutoSchema",
    "EXCEPTION_HANDLER": "core.web.views.handle_exception",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "memoryproject",
    "DESCRIPTION": "A memory server for AI agents. To try a route, press Authorize and give a key. "
    "The role that it needs is in its summary, and in `x-role`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Without the default hook, enums stay inline, so that two fields of one name cannot clash.
    "POSTPROCESSING_HOOKS": ["memoryproject.api_samples.add_to"],
    "APPEND_COMPONENTS": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": "{deepLinking: true, validatorUrl: null, filter: true, plugins: [routeFilter]}",
}

UNFOLD = theme.UNFOLD

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"ours": {"()": "memoryproject.ops.logs.Formatter"}},
    "handlers": {"console": {"()": "memoryproject.ops.logs.handler", "formatter": "ours"}},
    # The level is that of our own loggers. Libraries say nothing below a warning that we could show.
    "root": {"handlers": ["console"], "level": "ERROR" if _LOG_LEVEL.value.upper() == "ERROR" else "WARNING"},
    "loggers": {
        **{name: {"level": _LOG_LEVEL.value.upper()} for name in ("memoryproject", *PROJECT_PACKAGES)},
        "django": {"handlers": [], "level": "WARNING"},
    },
}
