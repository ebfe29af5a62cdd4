"""Perekrestenko, Müller and Bölcskei: Constructive Universal High-Dimensional Distribution Generation."""
