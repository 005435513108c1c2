"""extract.py LANGUAGE PAGE...: prints one source file of all the pages' fragments in that language.

A fragment is some statements, which see what context.h declares. Whole programs are left to
//tests/embedding, which runs them.
"""

import re
import sys
from pathlib import Path


def main() -> None:
    language, *pages = sys.argv[1:]
    print('#include "tests/docs/context.h"')
    fragments = 0
    for page in pages:
        text = Path(page).read_text()
        for block in re.finditer(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
            if "int main(" in block[1]:
                continue
            fragments += 1
            print(*re.findall("^#include .*", block[1], re.MULTILINE), sep="\n")
            print(f"void fragment{fragments}(void) {{")
            print(f'#line {text.count(chr(10), 0, block.start()) + 2} "{page}"')
            print(re.sub("^#include .*", "", block[1], flags=re.MULTILINE) + "}")
    if fragments == 0:
        sys.exit(f"the pages have no fragment in {language}")


if __name__ == "__main__":
    main()
