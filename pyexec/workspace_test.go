package pyexec

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
)

func shell(code string) Step      { return Step{Kind: "shell", Code: code} }
func javascript(code string) Step { return Step{Kind: "javascript", Code: code} }

func (s Step) within(limits Limits) Step {
	s.Limits = limits
	return s
}

func sales(t *testing.T) *frame.Frame {
	table, err := frame.New([]frame.Column{{Name: "region", Type: frame.Text}, {Name: "total", Type: frame.Integer}},
		[][]any{{"North", 120}, {"South", 80}})
	require.NoError(t, err)
	return table
}

func TestLanguagesShareTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	store := memoryStore{"words.txt": "pear\napple\npear\n"}
	a := newAnalyst(t, workspace(t), store)
	a.succeeds(shell(`set -e; sort -u words.txt | grep . | sed s/a/A/ | awk '{print}' > u.txt; diff <(cat u.txt) u.txt
printf '#!/usr/bin/env sh\necho "module.exports = $1"' > /tmp/make; chmod +x /tmp/make; timeout 9 /tmp/make 2 > two.js
cd /tmp; cp -p /work/u.txt .; tar czf u.tgz u.txt; tar xzf u.tgz; zip -q u.zip u.txt; unzip -qo u.zip; find . | xargs ls -ld; echo '{}' | jq .`))
	a.succeeds(javascript("require('fs').writeFileSync('n.txt', require('child_process').execSync('wc -l < u.txt') * require('./two') + '')"))
	assert.Equal(t, `[[4]]`, a.rows("import multiprocessing as mp\nwith mp.Pool(2) as pool: result = pool.map(int, open('n.txt'))"))
	assert.Equal(t, "Apple\npeAr\n", store["u.txt"])

	assert.Equal(t, "/work\n", a.succeeds(javascript("if (require.main === module) console.log(__dirname)")).Stdout)
	a.fails(javascript("await require('fs').promises.readFile('absent')"), fault.CodeError, "ENOENT")
	assert.Contains(t, a.succeeds(shell("set -e; which bc; ps x; file u.txt")).Stdout, "ASCII text")
	a.fails(shell("echo no such luck > /dev/stderr; exit 3"), fault.CodeError, "status 3: no such luck")
	a.fails(javascript("null.x"), fault.CodeError, "status 1: TypeError: Cannot read")
	step := shell(`jq -r .city <<< "$QUERN_PARAMS"`)
	step.Params = map[string]any{"city": "$(Zürich)"}
	assert.Equal(t, "$(Zürich)\n", a.succeeds(step).Stdout)
}

func TestProgramsGetInputsAsFiles(t *testing.T) {
	t.Parallel()
	store := memoryStore{"taken.csv": "mine\n"}
	step := shell("cat sales.csv taken.csv /inputs/taken.csv | tr -d '\\r'; head -c 4 sales.parquet; echo edited > taken.parquet")
	step.Inputs = []Input{{Name: "sales", Frame: sales(t)}, {Name: "taken", Parquet: asParquet(t, oneColumn(t, frame.Text, "=1"))}}
	a := newAnalyst(t, workspace(t), store)
	assert.Equal(t, "region,total\nNorth,120\nSouth,80\nmine\nv\n=1\nPAR1", a.succeeds(step).Stdout)
	assert.Equal(t, memoryStore{"taken.csv": "mine\n", "taken.parquet": "edited\n"}, store)
	assert.Empty(t, a.succeeds(shell("ls /inputs")).Stdout)
	step.Code = "rm sales.csv; mkfifo sales.csv"
	assert.Empty(t, a.succeeds(step).Files)
}

func TestAColumnIsAddedToAStyledWorkbook(t *testing.T) {
	t.Parallel()
	store := memoryStore{}
	newAnalyst(t, workspace(t), store).succeeds(Step{Code: `import xlsxwriter
with xlsxwriter.Workbook('plan.xlsx') as book:
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, ['region', 'goal'], book.add_format({'bold': True, 'bg_color': '#FFEE00'}))
    sheet.write_column(1, 0, ['South', 'North'])
    sheet.write_column(1, 1, [100, '=B2*1.1'], book.add_format({'num_format': '$#,##0.00'}))
    sheet.freeze_panes(1, 0)`})

	a := newAnalyst(t, workspace(t), store)
	outcome := a.succeeds(Step{Inputs: []Input{{Name: "sales", Frame: sales(t)}}, Code: `import copy, openpyxl
book = openpyxl.load_workbook('plan.xlsx'); sheet = book.active
sheet['C1'] = 'actual'; sheet['C1'].font = copy.copy(sheet['B1'].font)
for row in (2, 3): sheet.cell(row, 3, int(sales.set_index('region').total[sheet.cell(row, 1).value]))
book.save('plan.xlsx')`})
	assert.Equal(t, []string{"plan.xlsx"}, pathsOf(outcome.Files))

	a.Release()
	assert.Equal(t, "B2*1.1 $#,##0.00 FFFFEE00 true 120 frozen\n", a.succeeds(javascript(`
new (require('exceljs').Workbook)().xlsx.readFile('plan.xlsx').then(({worksheets: [sheet]}) => {
  const at = name => sheet.getCell(name)
  console.log(at('B3').formula, at('B3').numFmt, at('A1').fill.fgColor.argb, at('C1').font.bold, at('C3').value, sheet.views[0].state)
})`)).Stdout)
}

func TestAQueryResultBecomesADeck(t *testing.T) {
	t.Parallel()
	a := newAnalyst(t, workspace(t), memoryStore{})
	step := javascript(`for (const name of ['docx', 'pdfkit', 'unzipper']) require(name)
require('archiver')('zip')
const deck = new (require('pptxgenjs'))()
deck.addSlide().addTable(require('fs').readFileSync('sales.csv', 'utf8').trim().split(/\r?\n/).map(line => line.split(',')))
deck.writeFile({fileName: 'deck.pptx'})`)
	step.Inputs = []Input{{Name: "sales", Frame: sales(t)}}
	assert.Equal(t, []string{"deck.pptx"}, pathsOf(a.succeeds(step).Files))
	assert.Equal(t, `[["North"],["120"],["PICTURE"]]`, a.rows(`import bs4, docx, fpdf, pptx, matplotlib.pyplot as plt
plt.bar(sales.region, sales.total); plt.savefig('/tmp/bars.png')
deck = pptx.Presentation('deck.pptx'); deck.slides[0].shapes.add_picture('/tmp/bars.png', 0, 0); deck.save('deck.pptx')
table, picture = pptx.Presentation('deck.pptx').slides[0].shapes
[cell.text for cell in table.table.rows[1].cells] + [picture.shape_type.name]`, step.Inputs...))
}

func TestATableIsReadFromAPDF(t *testing.T) {
	t.Parallel()
	a := newAnalyst(t, workspace(t), nil)
	a.succeeds(Step{Code: `from reportlab.platypus import SimpleDocTemplate, Paragraph, Table
grid = Table([['region', 'total'], ['North', '120']], style=[('GRID', (0, 0), (-1, -1), 1, 'black')])
SimpleDocTemplate('report.pdf', pagesize=(300, 250)).build([Paragraph('Quarterly report'), grid])`})
	assert.Equal(t, `[["North","120"]]`, a.rows(`import pdfplumber, pypdf
header, *rows = pdfplumber.open('report.pdf').pages[0].extract_table()
pd.DataFrame(rows, columns=header)`))
	assert.Contains(t, a.rows(`import pypdfium2, pytesseract
pytesseract.image_to_string(pypdfium2.PdfDocument('report.pdf')[0].render(scale=3).to_pil())`), "Quarterly report")
}

func TestProcessTreeLimits(t *testing.T) {
	t.Parallel()
	checkProcessTreeLimits(t, workspace(t))
}

func TestAStepIsToldThatItRanOutOfProcesses(t *testing.T) {
	t.Parallel()
	pool := workspace(t)
	cause := "Resource temporarily unavailable"
	if pool.cgroups != nil {
		cause = "the limit of 20 processes"
	}
	outcome := newAnalyst(t, pool, nil).fails(Step{
		Code: "import subprocess\nfor n in range(2, 30): subprocess.Popen(['sleep', '300']); print(n)", Limits: Limits{Processes: 20},
	}, fault.CodeError, cause)
	assert.Regexp(t, `\n20\n$`, outcome.Stdout)
}

func checkProcessTreeLimits(t *testing.T, pool *Pool) {
	a := newAnalyst(t, pool, nil)
	a.succeeds(shell("(nohup sleep 300 > /dev/null 2>&1 &); sleep 300 &"))
	namespace, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", a.box.Pid()))
	require.NoError(t, err)
	assert.Equal(t, []int{a.box.Pid()}, processesIn(namespace), "a step's processes end with it")

	// The loop's shell gives up if a child dies while it waits to fork again, so the step must not end with it.
	a.fails(shell("(for i in {1..30}; do node -e 'setTimeout(() => {}, 9000)' & sleep 300 & done; wait); exec sleep 300").
		within(Limits{Processes: 20, Timeout: time.Second}), fault.Timeout, "1 s")
	assert.Empty(t, processesIn(namespace), "a runaway tree is stopped")

	a.fails(Step{Code: "import subprocess\nfor _ in range(30): subprocess.Popen(['sleep', '300'])", Limits: Limits{Processes: 20}},
		fault.CodeError, "Resource temporarily unavailable")
	// Each of the three fits alone.
	a.fails(shell(`for i in 1 2 3; do python -c "import time; held = b'x' * (60 << 20); time.sleep(3)" & done; wait`).
		within(Limits{MemoryMB: 128}), fault.MemoryLimit, "128 MB")
	a.fails(shell("head -c 9M /dev/zero > big").within(Limits{DiskMB: 8}), fault.OutputLimit, "disk limit of 8 MB")
	a.succeeds(shell("rm big").within(Limits{DiskMB: 8}))
	a.fails(shell("yes & yes >&2").within(Limits{OutputMB: 1}), fault.OutputLimit, "output limit of 1 MB")
}

func processesIn(namespace string) (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/ns/pid")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == namespace {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(filepath.Dir(link))))
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestProcessorTimeCoversTheWholeTreeAndOnlyItsOwnStep(t *testing.T) {
	const burn = "import time\nend = time.process_time() + 0.2\nwhile time.process_time() < end: pass"
	a := newAnalyst(t, workspace(t), nil)
	for _, step := range []Step{{Code: burn}, shell("python -c '" + burn + "'; true")} {
		assert.GreaterOrEqual(t, a.succeeds(step).CPUTime, 180*time.Millisecond, step.Code)
	}
	assert.Less(t, a.succeeds(Step{Code: "time.sleep(0.3)"}).CPUTime, 180*time.Millisecond)
}
