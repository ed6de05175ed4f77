"""Seeds the forum with one topic by 8 authors, at 50 posts a page."""

import os
from datetime import timedelta
from pathlib import Path

import django

django.setup()

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from djconfig.models import Config
from spirit.category.models import Category
from spirit.comment.models import Comment
from spirit.core.utils.markdown import Markdown
from spirit.topic.models import Topic

POSTS = int(os.environ.get("PEER_POSTS", 10_000))
text = Path(__file__).with_name("post.md").read_text()
call_command("createcachetable")
call_command("migrate", verbosity=0)
now = timezone.now()
users = [User.objects.create_user(f"user{n}", f"user{n}@example.org", "benchpass123") for n in range(8)]
for key, value in {"comments_per_page": "50", "_updated_at": str(now)}.items():
    Config.objects.update_or_create(key=key, defaults={"value": value})
category = Category.objects.create(title="f")
topic = Topic.objects.create(user=users[0], category=category, title="t", comment_count=POSTS)
html = Markdown().render(text)
Comment.objects.bulk_create(
    Comment(topic=topic, user=users[n % 8], comment=text, comment_html=html, date=now - timedelta(seconds=POSTS - n))
    for n in range(POSTS)
)
connection.close()
