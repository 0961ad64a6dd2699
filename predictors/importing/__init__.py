"""Reading a predictor register from a CSV file or a workbook. Nothing here imports Django."""

from predictors.importing.reading import ImportedRegister, ImportedRow, Sheet, interpret, read_register, read_sheet

__all__ = ["ImportedRegister", "ImportedRow", "Sheet", "interpret", "read_register", "read_sheet"]
