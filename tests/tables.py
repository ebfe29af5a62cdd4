from exactgen.kernel import records
from exactgen.kernel.objects import KINDS


def module_names(folder):
    packages = {"classes", "curves", "grids", "lines", "transport", "variation"}
    return set(KINDS) if folder == "objects" else records.module_names(folder) - packages
