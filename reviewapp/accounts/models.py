from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

from reviewapp.rows import ErasableRow


class User(ErasableRow, AbstractBaseUser):
    """A person who signs in, or one of the demo's stand-ins, which nobody can sign in as."""

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100)
    is_active = models.BooleanField(default=True)
    is_stand_in = models.BooleanField(default=False)

    objects = BaseUserManager()

    USERNAME_FIELD = "email"

    def __str__(self) -> str:
        return self.name
