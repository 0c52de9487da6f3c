"""Decisions and cautions that belong with a result."""

from dcltool.errors import logger


class Notes:
    """Each note is logged once, as it arises, and kept for the report."""

    def __init__(self, prefix: str = "", quiet: bool = False) -> None:
        self.prefix, self.quiet = prefix, quiet
        self.texts: list[str] = []

    def add(self, *texts: str) -> None:
        for text in (self.prefix + text for text in texts):
            if text not in self.texts:
                self.texts.append(text)
                if not self.quiet:
                    logger.warning("%s", text)
