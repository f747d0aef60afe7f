"""Quizzes: their file of questions, the reading and scoring of answers, and their export."""
