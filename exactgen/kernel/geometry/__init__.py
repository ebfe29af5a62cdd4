"""Boxes, polygons, simplices, curves and piecewise-linear functions."""
