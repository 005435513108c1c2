"""The catalogue still fits the sources, and patches are read as people write them."""

import difflib
import tempfile
import unittest
from pathlib import Path

from tests.mutants.catalogue import BadInput, Edit, Mutant, read_kinds, read_mutants
from tests.mutants.patch import read_patch

CHECKOUT = Path()


class CatalogueTest(unittest.TestCase):
    def test_each_mutant_applies_exactly_once(self) -> None:
        for mutant in read_mutants(CHECKOUT).values():
            with self.subTest(mutant.name):
                self.assertNotEqual(mutant.edit(CHECKOUT)[mutant.file], (CHECKOUT / mutant.file).read_bytes())

    def test_each_kind_has_a_mutant_or_a_reason(self) -> None:
        planted = {mutant.kind for mutant in read_mutants(CHECKOUT).values() if mutant.kind and not mutant.harmless}
        self.assertEqual(planted, {kind.number for kind in read_kinds(CHECKOUT) if not kind.impossible})

    def test_some_edits_are_harmless(self) -> None:
        self.assertGreaterEqual(sum(mutant.harmless for mutant in read_mutants(CHECKOUT).values()), 3)

    def test_a_search_that_is_missing_or_ambiguous_is_refused(self) -> None:
        for search in ("no such text", "template"):
            with self.assertRaisesRegex(BadInput, "not once"):
                Mutant("name", "", "spec/barriers.h", search, "").edit(CHECKOUT)


class PatchTest(unittest.TestCase):
    FILE = "spec/barriers.h"

    def setUp(self) -> None:
        self.before = (CHECKOUT / self.FILE).read_text()
        self.after = self.before.replace("namespace tenure::barrier {", "namespace other {")

    def diff(self, old_name: str, new_name: str) -> str:
        return "".join(difflib.unified_diff(self.before.splitlines(True), self.after.splitlines(True),
                                            old_name, new_name))

    def read(self, text: str) -> Edit:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "my change.patch")
            file.write_bytes(text.encode())
            return read_patch(file, CHECKOUT)

    def test_every_spelling_gives_the_same_edit(self) -> None:
        git = self.diff("a/" + self.FILE, "b/" + self.FILE)
        for text in (git, self.diff(self.FILE + ".orig", self.FILE), "\ufeff" + git.replace("\n", "\r\n"), git[:-1]):
            self.assertEqual(self.read(text), {self.FILE: self.after.encode()})
        self.assertEqual((CHECKOUT / self.FILE).read_text(), self.before)

    def test_a_patch_may_change_two_files(self) -> None:
        other = "spec/roots.h"
        lines = (CHECKOUT / other).read_text().splitlines(True)
        second = "".join(difflib.unified_diff(lines, lines[1:], other, other))
        self.assertEqual(self.read(self.diff(self.FILE, self.FILE) + second),
                         {self.FILE: self.after.encode(), other: "".join(lines[1:]).encode()})

    def test_bad_patches_are_refused(self) -> None:
        git = self.diff("a/" + self.FILE, "b/" + self.FILE)
        for text, cause in (("", "does not apply"), (git.replace("-namespace", "-other"), "does not apply"),
                            (git.replace("spec/", "props/"), "outside spec/ and fast/")):
            with self.assertRaisesRegex(BadInput, cause):
                self.read(text)
        with self.assertRaisesRegex(BadInput, "cannot read"):
            read_patch(Path("missing.patch"), CHECKOUT)


if __name__ == "__main__":
    unittest.main()
