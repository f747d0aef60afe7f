# %% [markdown]
# # Quiz: linear models
#
# **You have written the algorithms. Can you say what they will do before you run them?** These questions
# cover the lessons of this course. They ask you to
#
# - predict how a method behaves, and distinguish what it guarantees from what it usually does;
# - calculate small examples by hand;
# - recognise a conclusion that the evidence does not support.
#
# **Time:** about two minutes for each question. **Points:** {{points}} The questions are grouped by lesson, so their
# numbers are not always in order.
#
# **How to answer.** Run the cells at the top first. Then type each answer between the quotes below its question,
# and run that cell and the check after it. The check shows how your answer was read. It cannot tell you whether
# the answer is right.
#
# | The question says | Type, for example |
# |---|---|
# | Choose one option | `"B"` |
# | Choose every option that is true | `"A, C"`, or true or false for each option in order: `"T F T F"` |
# | True or false? | `"True"` or `"False"` |
# | Give a number | `"0.25"`, `"0,25"` or `"1/4"`; or, without quotes, Python that computes it: `math.sqrt(2)` |
#
# **Partial credit.** Where you choose every true option, at least one is true and at least one is false. You earn
# the fraction of the true options that you chose, minus the fraction of the false ones that you chose. So choosing
# everything earns nothing. No question scores below zero, and a blank scores zero.
#
# You may add cells for your calculations. Before you hand in, restart the kernel and run all cells: the run stops
# at the first answer that is blank or cannot be read.

# %% given=true
import math

import numpy as np
