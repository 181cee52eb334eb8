"""Tests with a secret name that must fail, one set in each module of tests.

A crate's source decides which test modules are compiled, and what `assert!` means in them. A module whose canaries run
and fail is the real one, with working assertions.
"""

import secrets

import products

NAME = f"canary_{'0' * 16 if products.CACHE else secrets.token_hex(8)}"
"""A run that has a cache is no grade. With a new name, it could use no binary of an earlier one."""
_CHECKS = ("assert!(line!() == 0)", "assert_eq!(line!(), 0)", "assert_ne!(line!(), line!())", 'panic!("canary")')


def names(module):
    """Their names in a module, as the test binary gives them."""
    return ["::".join([*module, f"{NAME}_{number}"]) for number in range(len(_CHECKS))]


def code(edition):
    """The canaries of one module, on one line."""
    # The module may have imported another `test` attribute, such as Tokio's.
    attribute = "#[test]" if edition == "2015" else "#[::core::prelude::v1::test]"
    return " ".join(f"{attribute} fn {name}() {{ {check}; }}" for name, check in zip(names([]), _CHECKS, strict=True))
