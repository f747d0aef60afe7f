"""Making the notebooks of a plain nbgrader assignment."""

HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"


def cell(source, name=None, kind="code", **tags):
    metadata = {"grade": False, "solution": False, "locked": False, "grade_id": name, "schema_version": 3}
    made = {"cell_type": kind, "source": source, "metadata": {"nbgrader": metadata | tags} if name else {}}
    return made | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def check(name, source, points=1):
    return cell(source, name, grade=True, locked=True, points=points)


def book(*cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": list(cells)}


def lost(result):
    return {exercise.name: exercise.status for exercise in result.exercises if exercise.status != "passed"}
