from exactgen.kernel.objects import KINDS
from exactgen.kernel.table import QUANTITIES
from exactgen.upgrade.witnesses import W1_RULES


def module_names(folder):
    return set({"objects": KINDS, "quantities": QUANTITIES, "rules": W1_RULES}[folder])
