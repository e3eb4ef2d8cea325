"""The error that users are meant to read."""


class UserError(Exception):
    """Something the user can put right. The message is one line: the cause, then the remedy."""


def not_ours(path: object) -> UserError:
    return UserError(
        f"{path} exists, and is not an earlier result that can be made again. "
        "Give another name, or add --overwrite."
    )
