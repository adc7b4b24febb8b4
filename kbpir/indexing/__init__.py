"""Turns sources into the tables that an engine serves."""
