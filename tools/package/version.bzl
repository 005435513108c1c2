"""The version of the libraries and the command."""

VERSION = "0.1.0"
