"""Certificates of format 1. Nothing here is trusted: it turns their witnesses into steps, and the kernel decides."""
