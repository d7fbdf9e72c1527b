"""Checks Bot API calls, given on stdin as [[method, body], ...], against aiogram's models."""

import json
import sys

from aiogram import methods

for name, body in json.load(sys.stdin):
    request = getattr(methods, name[0].upper() + name[1:]).model_validate(body)
    if request.model_extra:
        sys.exit(f"{name} has no {', '.join(request.model_extra)}")
