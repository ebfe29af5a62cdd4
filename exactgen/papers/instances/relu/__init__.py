"""Instances and witnesses for the paper of Perekrestenko, Müller and Bölcskei."""
