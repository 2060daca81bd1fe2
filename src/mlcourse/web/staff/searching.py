"""Find students in a list, by what staff typed and by section."""

from mlcourse.lms.names import squash
from mlcourse.records.people import Person
from mlcourse.records.sections import section_key, section_keys


def fits(person: Person, search: str, section: str) -> bool:
    """Each word must be in a name or an id, whatever its case and accents."""
    if section and section_key(section) not in section_keys(person.section):
        return False
    names = (person.name, *person.aliases)
    words = map(squash, search.replace(",", " ").split())
    return all(any(word in squash(name) for name in names) for word in words)
