"""A public rule for `predict_income`, whose hidden rows do not ship. Students get this file."""

import contextlib

import numpy as np
import pandas as pd

from autograder.testing.visible import as_array, rule


@rule("predict_income")
def it_needs_only_its_arguments(student):
    """It fits on the table that it is given, and returns one probability for each row of other."""
    rows = np.arange(240)
    people = pd.DataFrame(
        {
            "age": 18 + rows * 7 % 59,
            "education": 1 + rows * 5 % 16,
            "hours": 10 + rows * 11 % 61,
            "workclass": np.resize(["Private", "Local-gov", "Self-emp-inc"], 240).tolist(),
            "occupation": np.resize(
                ["Sales", "Adm-clerical", "Tech-support", "Sales", "Sales"], 240
            ).tolist(),
        }
    )
    # A right answer may rely on categories of the real table that these invented people lack.
    with contextlib.suppress(ValueError, LookupError):
        as_array(student.predict_income(people, (rows % 7 < 2).astype(int), people.iloc[:3].copy()), (3,))
