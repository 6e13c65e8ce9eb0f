package pyexec

// Libraries are what a profile's code can use beyond each language's standard library, by the names that code gives.
type Libraries struct {
	Python   []string // for import
	Node     []string // for require
	Programs []string // for the shell, beside coreutils
}

// Libraries lists what the profile's runtime has. Nothing more can be installed from a step.
func (p Profile) Libraries() Libraries {
	python := []string{"pandas", "numpy", "scipy", "statsmodels", "pyarrow", "pytz", "tabulate", "jinja2"}
	if p != Workspace {
		return Libraries{Python: python}
	}
	return Libraries{
		Python: append(python, "sklearn", "matplotlib", "openpyxl", "xlsxwriter", "docx", "pptx", "pypdf", "pdfplumber",
			"pypdfium2", "reportlab", "fpdf", "PIL", "bs4", "lxml", "pytesseract"),
		Node: []string{"exceljs", "pdfkit", "docx", "pptxgenjs", "archiver", "unzipper"},
		Programs: []string{
			"grep", "sed", "awk", "find", "diff", "tar", "gzip", "zip", "unzip", "jq", "bc", "file", "which", "ps", "tesseract",
		},
	}
}
