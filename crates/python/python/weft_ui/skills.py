"""A format's prompt as agent skills, in the SKILL.md convention."""

import os
from pathlib import Path
from typing import NamedTuple

from . import _core
from .formats import InferenceFormat


class Skill(NamedTuple):
    """One skill, and the whole text of its file."""

    name: str
    text: str

    @property
    def filename(self) -> str:
        return f"{self.name}/SKILL.md"

    def to_markdown(self) -> str:
        return self.text


class SkillSet(dict[str, Skill]):
    """Skills by their files' names."""

    def __missing__(self, name: str) -> Skill:
        return {skill.name: skill for skill in self.values()}[name]

    def to_dict(self) -> dict[str, str]:
        """The text of each file."""
        return {filename: skill.text for filename, skill in self.items()}

    def export_to_directory(self, output_dir: str | os.PathLike[str]) -> dict[str, str]:
        """Writes all the files, or raises `FileExistsError` if one was written or edited by someone else."""
        files = {Path(output_dir, filename): text for filename, text in self.to_dict().items()}
        for path in filter(os.path.lexists, files):
            if not (path.is_file() and _core.is_unedited_skill(path.read_text("utf-8", "replace"))):
                raise FileExistsError(f"{path} was written or edited by someone else; move it away first")
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        return self.to_dict()


class SkillGenerator:
    """Makes the skills that teach a format."""

    def __init__(self, fmt: InferenceFormat) -> None:
        self.fmt = fmt

    def generate_skillset(self) -> SkillSet:
        """A core skill, and one for each catalog."""
        skills = (Skill(**fields) for fields in self.fmt._setup.skills())
        return SkillSet({skill.filename: skill for skill in skills})
