package grid

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"net/url"
	"path"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// xlsxFile streams a workbook's XML. excelize's row iterator gives a cell either as displayed, which rounds it,
// or raw and without its style, which hides whether it is a date.
type xlsxFile struct {
	*workbook
	parts map[string]*zip.File // by partName
}

type xlsxSheet struct{ name, relationship string }

// rationedFile bounds the archive's list of parts, which archive/zip keeps in memory.
type rationedFile struct {
	io.ReaderAt
	left int64
}

func (f *rationedFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.left -= int64(len(p)); f.left < 0 {
		return 0, TooLarge("it is an archive of too many parts")
	}
	return f.ReaderAt.ReadAt(p, offset)
}

func readXLSX(file *io.SectionReader, options Options, sink Sink) error {
	directory := &rationedFile{ReaderAt: file, left: 8 << 20}
	archive, err := zip.NewReader(directory, file.Size())
	directory.left = math.MaxInt64
	if err != nil {
		return damaged("workbook", err)
	}
	book, err := newWorkbook(options, sink)
	if err != nil {
		return err
	}
	defer book.strings.close()
	x := &xlsxFile{workbook: book, parts: map[string]*zip.File{}}
	// archive/zip fails a part that grows beyond its declared size, so the sum can be trusted.
	room := uint64(options.MaxUnpackedBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return options.TooLargeUnpacked()
		}
		room -= part.UncompressedSize64
		x.parts[partName("", part.Name)] = part
	}
	return damaged("workbook", x.read())
}

// partName resolves a reference from a folder of the archive. Programs differ in case, slashes and escapes.
func partName(folder, reference string) string {
	if plain, err := url.PathUnescape(reference); err == nil {
		reference = plain
	}
	reference = strings.ToLower(strings.ReplaceAll(reference, `\`, "/"))
	if strings.HasPrefix(reference, "/") {
		folder = ""
	}
	return path.Join("/", folder, reference)
}

// findMainPart follows the archive's own pointer to the list of sheets, which is usually, not always, in /xl.
func (x *xlsxFile) findMainPart() (string, error) {
	const pointers = "/_rels/.rels"
	main := "/xl/workbook.xml"
	if x.parts[pointers] != nil {
		err := x.walk(pointers, func(_ *xmlPart, element xml.StartElement) error {
			target := partName("", attribute(element, "Target"))
			if path.Base(attribute(element, "Type")) == "officeDocument" && x.parts[target] != nil {
				main = target
			}
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	switch {
	case x.parts["/xl/workbook.bin"] != nil, x.parts["/content.xml"] != nil:
		return "", Unreadable("it is an XLSB or OpenDocument file; save it as XLSX")
	case x.parts[main] == nil:
		return "", Unreadable("it is a ZIP archive and not a workbook; unpack it and send the files one by one")
	}
	return main, nil
}

func (x *xlsxFile) read() error {
	main, err := x.findMainPart()
	if err != nil {
		return err
	}
	sheets, err := x.readSheetList(main)
	if err != nil {
		return err
	}
	if len(sheets) == 0 {
		return Unreadable("it is an Office document and not a workbook")
	}
	worksheets, err := x.readSharedParts(main)
	if err != nil {
		return err
	}
	for _, sheet := range sheets {
		part, ok := worksheets[sheet.relationship]
		if !ok {
			continue // a chart or a macro
		}
		if err := x.readSheet(part); err != nil {
			return err
		}
		if err := x.sink.EndSheet(Sheet{Name: sheet.name}); err != nil {
			return err
		}
	}
	return nil
}

func (x *xlsxFile) readSheetList(main string) (sheets []xlsxSheet, err error) {
	err = x.walk(main, func(_ *xmlPart, element xml.StartElement) error {
		switch element.Name.Local {
		case "workbookPr":
			if system := attribute(element, "date1904"); system != "" {
				x.from1904 = system == "1" || system == "true"
			}
		case "sheet":
			if sheets = append(sheets, xlsxSheet{attribute(element, "name"), attribute(element, "id")}); len(sheets) > maxSheets {
				return TooLarge("it has more than %d sheets", maxSheets)
			}
		}
		return nil
	})
	return sheets, err
}

// readSharedParts loads styles and strings, and returns the worksheets' parts by relationship.
func (x *xlsxFile) readSharedParts(main string) (worksheets map[string]string, err error) {
	folder, name := path.Split(main)
	styles, texts := folder+"styles.xml", folder+"sharedstrings.xml" // for programs that list neither
	worksheets = map[string]string{}
	err = x.walk(folder+"_rels/"+name+".rels", func(_ *xmlPart, element xml.StartElement) error {
		target := partName(folder, attribute(element, "Target"))
		switch kind := path.Base(attribute(element, "Type")); {
		case kind == "worksheet" && len(worksheets) <= maxSheets:
			worksheets[attribute(element, "Id")] = target
		case kind == "styles":
			styles = target
		case kind == "sharedStrings":
			texts = target
		}
		return nil
	})
	if err == nil && x.parts[styles] != nil {
		err = x.readStyles(styles)
	}
	if err == nil && x.parts[texts] != nil {
		err = x.readStrings(texts)
	}
	return worksheets, err
}

func (x *xlsxFile) readStyles(name string) error {
	section := ""
	return x.walk(name, func(_ *xmlPart, element xml.StartElement) error {
		id, _ := strconv.Atoi(attribute(element, "numFmtId"))
		switch local := element.Name.Local; {
		case local == "numFmts" || local == "cellXfs" || local == "cellStyleXfs" || local == "dxfs":
			section = local
		case local == "numFmt" && section == "numFmts" && len(x.formats) < maxStyles:
			x.formats[id] = parseFormat(attribute(element, "formatCode"))
		case local == "xf" && section == "cellXfs" && len(x.styles) < maxStyles:
			x.styles = append(x.styles, id)
		}
		return nil
	})
}

func (x *xlsxFile) readStrings(name string) error {
	err := x.walk(name, func(part *xmlPart, element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		content, err := part.content("si")
		x.strings.add(content.text)
		return err
	})
	return errors.Join(err, x.strings.flush())
}

// xmlPart is one XML file of the archive, being read.
type xmlPart struct {
	decoder       *xml.Decoder
	ration        *rationedReader
	value, inline []byte // scratch
}

// walk calls visit for each element that visit has not consumed itself. A part is read once only,
// so that many references to one part cannot multiply the unpacked size.
func (x *xlsxFile) walk(name string, visit func(*xmlPart, xml.StartElement) error) error {
	if x.parts[name] == nil {
		return errors.New("it lacks " + name)
	}
	content, err := x.parts[name].Open()
	if err != nil {
		return err
	}
	defer content.Close() //nolint:errcheck // only read
	delete(x.parts, name)
	part := &xmlPart{ration: &rationedReader{Reader: content}}
	part.decoder = xml.NewDecoder(bufio.NewReaderSize(transform.NewReader(part.ration, unicode.BOMOverride(transform.Nop)), 64<<10))
	part.decoder.CharsetReader = decodeDeclared
	for {
		part.ration.refill()
		token, err := part.decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if element, ok := token.(xml.StartElement); ok {
			if err := visit(part, element); err != nil {
				return err
			}
		}
	}
}

// decodeDeclared reads a part in the encoding that it declares. UTF-16 was already decoded, by its byte order mark.
func decodeDeclared(name string, part io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(name), "utf") {
		return part, nil
	}
	known, err := namedEncoding(name)
	if err != nil {
		return nil, err
	}
	return known.NewDecoder().Reader(part), nil
}

// attribute is empty for a value longer than any that a workbook needs.
func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name && len(a.Value) <= 1024 {
			return a.Value
		}
	}
	return ""
}
