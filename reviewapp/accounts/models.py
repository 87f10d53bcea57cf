from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from reviewapp.rows import ErasableRow, SealedRow


class User(ErasableRow, AbstractBaseUser):
    """A person who signs in, or one of the demo's stand-ins, which nobody can sign in as."""

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100)
    is_active = models.BooleanField(default=True)
    is_stand_in = models.BooleanField(default=False)
    manages_accounts = models.BooleanField(default=False)
    # Sessions and reset links are signed with it, so raising it ends them all for good.
    session_epoch = models.PositiveIntegerField(default=0)

    objects = BaseUserManager()

    USERNAME_FIELD = "email"
    UNSEALED = ("password", "last_login")  # Django writes both as someone signs in.

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        signed = f"{self.password} {self.session_epoch}"
        return salted_hmac(__name__, signed, algorithm="sha256").hexdigest()


class ApiToken(ErasableRow):
    """Lets a script act as its owner. The secret is shown once, and only its digest is kept."""

    user = models.ForeignKey(User, models.PROTECT, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    UNSEALED = ("last_used_at",)

    def __str__(self) -> str:
        return self.name


class Digest(SealedRow):
    """Whether someone wants an email about waiting cases, and when they may next get one."""

    user = models.OneToOneField(User, models.PROTECT)
    is_wanted = models.BooleanField(default=False)
    due_at = models.DateTimeField(default=timezone.now)

    UNSEALED = ("due_at",)

    def __str__(self) -> str:
        return f"Digest {self.short_id}"
