"""Tacit as a code of pyrokinetics, and the import of other codes' inputs. docs/pyrokinetics.md is the manual."""

from importlib.util import find_spec

from tacit_sim.errors import InputError

if not find_spec("pyrokinetics"):
    raise InputError("this needs pyrokinetics; install it beside tacit-sim with `pip install 'pyrokinetics==0.9.*'`")

# It loads the plugin's modules as it starts, so none of them may be the first to import it.
import pyrokinetics  # noqa: F401
