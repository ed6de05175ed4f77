web: python -m pbp serve --host 0.0.0.0
