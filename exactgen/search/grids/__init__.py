"""Float solvers that propose a flux and a potential on a rectangular grid."""
