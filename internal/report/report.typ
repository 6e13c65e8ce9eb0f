// Sets sheet.json, which layout.go describes. Its texts are only ever shown, never evaluated.
#let sheet = json("sheet.json")
#let problems = json("out/problems.json")

#let ink = rgb("#1e1d1a")
#let muted = rgb("#635f57")
#let accent = rgb("#0f6b63")
#let hairline = 0.5pt + rgb("#e4e1da")
#let tones = (good: rgb("#1a6b38"), bad: rgb("#b02a1e"))
// Charts are drawn for a row of 720 pixels.
#let pixel = 178mm / 720

#set document(title: sheet.title)
#set text(
  font: ("Inter", "Noto Sans", "Noto Sans CJK JP", "DejaVu Sans", "Noto Color Emoji"),
  size: 9.5pt,
  fill: ink,
  lang: sheet.language.split("-").first(),
  features: (calt: 0), // Inter would make an arrow of "->".
)
#set par(leading: 0.62em, spacing: 0.85em)
#set block(spacing: 9pt)
#set page(
  paper: "a4",
  margin: (x: 16mm, top: 17mm, bottom: 20mm),
  footer: context {
    set text(size: 7.5pt, fill: muted)
    let title = sheet.title.clusters()
    grid(
      columns: (1fr, auto),
      column-gutter: 12pt,
      [#title.slice(0, calc.min(80, title.len())).join() #h(4pt) · #h(4pt) #sheet.made],
      counter(page).display("1 / 1", both: true),
    )
  },
)
#show heading.where(level: 1): set text(size: 13pt, weight: "semibold")
#show heading.where(level: 2): set text(size: 10pt, weight: "semibold")
#show heading.where(level: 1): set block(above: 0pt, below: 9pt)
#show heading.where(level: 2): set block(above: 13pt, below: 7pt)
// A very long word may break, or it would run into its neighbour.
#show regex("\S{25,}"): word => word.text.clusters().chunks(8).map(piece => box(piece.join())).join()

#let small(body) = text(size: 7.5pt, fill: muted, body)

#let filters(list) = list.map(filter => [#filter.name: #text(fill: ink, weight: "semibold", filter.value)])
#let dotted(pieces) = pieces.join([#h(5pt)·#h(5pt)])

#let notice(lead, words, fill, color) = block(width: 100%, fill: fill, radius: 3pt, inset: (x: 8pt, y: 7pt), {
  set text(size: 8.5pt, fill: color)
  if lead != none { text(weight: "semibold", lead + " ") }
  words
})

#let span(s) = {
  set text(weight: "semibold") if s.figure
  set text(weight: "bold") if s.strong
  set text(style: "italic") if s.emphasis
  set text(font: "DejaVu Sans Mono", size: 0.9em) if s.code
  s.text
}

#let paragraph(p) = {
  let words = p.spans.map(span).join()
  if p.heading {
    heading(level: 2, words)
  } else if p.depth == 0 {
    par(words)
  } else {
    block(spacing: 6.5pt, inset: (left: 14pt * (p.depth - 1)), grid(columns: (14pt, 1fr), text(fill: muted, p.marker), words))
  }
}

#let tile(t) = grid.cell(fill: rgb("#f6f5f1"), inset: 9pt, breakable: false, {
  set par(spacing: 6.5pt, leading: 0.45em)
  par(text(size: 8pt, fill: muted, t.label))
  block(spacing: 6.5pt, layout(room => {
    let value(size) = text(size: size, weight: "semibold", t.text)
    value(calc.max(8pt, 15pt * calc.min(1, 0.99 * room.width / calc.max(1pt, measure(value(15pt)).width))))
  }))
  if t.before != "" {
    par(small[#text(weight: "semibold", fill: tones.at(t.tone, default: ink), box(t.change)) #box(t.before)])
  }
})

#let tiles(rows) = grid(columns: (1fr,) * rows.first().len(), gutter: 5pt, ..rows.flatten().map(tile))

#let chart(c) = if c.file in problems {
  small[A chart could not be drawn.]
} else {
  layout(room => image("out/" + c.file, alt: c.description, width: calc.min(room.width, c.pixels * pixel)))
}

// Spare width goes between the columns, so that a table of any size spans its panel.
#let listing(t) = {
  set text(size: if t.columns.len() > 7 { 7pt } else { 8pt })
  set par(leading: 0.5em)
  let last = t.columns.len() - 1
  let cell((column, words)) = table.cell(breakable: false, {
    set text(number-width: "tabular") if column.numeric
    words
  })
  let spread(gap) = table(
    columns: t.columns.len(),
    align: (x, y) => (if t.columns.at(x).numeric { right } else { left }) + (if y == 0 { bottom } else { top }),
    inset: (x, _) => (left: if x == 0 { 0pt } else { gap / 2 }, right: if x == last { 0pt } else { gap / 2 }, y: 4.5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + rgb("#a9a59b") } else { hairline }),
    table.header(..t.columns.map(column => text(weight: "semibold", fill: muted, column.title))),
    ..t.rows.map(row => t.columns.zip(row).map(cell)).flatten(),
  )
  layout(room => {
    let least = 8pt
    let spare = room.width - measure(spread(least)).width
    spread(least + calc.max(0pt, calc.min(spare / calc.max(last, 1) - 0.01pt, 200pt)))
  })
}

#let item(it) = {
  if "title" in it { heading(level: 2, it.title) }
  for p in it.at("prose", default: ()) { paragraph(p) }
  if "tiles" in it { block(spacing: 11pt, tiles(it.tiles)) }
  if "chart" in it { block(spacing: 10pt, sticky: "note" in it, chart(it.chart)) }
  if "table" in it and it.table.columns.len() > 0 { block(spacing: 8pt, listing(it.table)) }
  if "note" in it { block(above: 6pt, small(it.note)) }
}

#let panel(p) = {
  block(sticky: true, below: 11pt, line(length: 100%, stroke: hairline))
  if p.title != "" { heading(level: 1, p.title) }
  if p.filters.len() > 0 { block(sticky: true, text(size: 8pt, fill: muted, dotted(filters(p.filters)))) }
  if p.error != "" { notice("This part failed.", p.error, rgb("#fcedea"), rgb("#8f2016")) }
  for (i, it) in p.items.enumerate() {
    item(it)
    if i == 0 {
      for warning in p.warnings { notice("Warning.", warning, rgb("#fcf4de"), rgb("#6b4600")) }
    }
  }
  if p.stamp != "" { block(above: 7pt, text(size: 7pt, fill: muted, p.stamp)) }
}

// A row that is not tall stays on one page. A tall one starts where it is, as it would leave a gap otherwise.
#let row(panels) = context {
  let body = if panels.len() == 1 {
    panel(panels.first())
  } else {
    grid(columns: panels.map(p => p.width * 1fr), column-gutter: 28 * pixel, ..panels.map(panel))
  }
  block(above: 18pt, width: 100%, breakable: measure(body, width: 720 * pixel).height > 125mm, body)
}

#block(below: 14pt, rect(width: 28pt, height: 3pt, fill: accent))
#block(below: 11pt, text(size: 21pt, weight: "bold", sheet.title))
#if sheet.description != "" { block(text(size: 10pt, fill: muted, sheet.description)) }
#block(text(size: 8.5pt, fill: muted, dotted((
  sheet.made,
  ..filters(sheet.filters),
  ..if sheet.link != "" { (link(sheet.link, text(fill: accent)[Open in Quern]),) },
))))
#if sheet.note != "" { block(above: 12pt, notice(none, sheet.note, rgb("#e2f1ee"), ink)) }

#for panels in sheet.rows { row(panels) }
#if sheet.rows.len() == 0 { block(above: 18pt, text(fill: muted)[This report has no parts yet.]) }
