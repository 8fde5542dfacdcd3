from reroll.source.users_css import users_css

__all__ = ["users_css"]
