"""Laws on rectangular grids, in fixed-point integers whose every rounding is charged."""
