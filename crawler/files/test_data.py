"""The files that tests use. They are no documentation, and their dead links may be on purpose."""

import re

_FOLDERS = (
    r"_*(?:tests?|fixtures?|snapshots?)_*|test[-_]?(?:data|cases|files|fixtures|site)\w*|e2e"
    r"|\{\{[^/]*"  # the template of a project, which is not one yet
)
is_test_data = re.compile(rf"(?i)(?:^|/)(?:{_FOLDERS})/").search
