"""The members whose role an invitation may not raise."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    """Adds `invites.barred`."""
    # Nothing says who has been demoted since an existing link was made, so such a link raises nobody's role.
    op.add_column("invites", sa.Column("barred", sa.Text(), nullable=False, server_default="*"))
