package frame_test

import (
	"fmt"
	"log"
	"os"

	"quern/frame"
)

func Example() {
	sales, err := frame.New(
		[]frame.Column{{Name: "region", Type: frame.Text}, {Name: "revenue", Type: frame.Decimal}},
		[][]any{{"north", "1200.50"}, {"=south", "-80"}},
	)
	if err != nil {
		log.Fatal(err)
	}
	lowest, err := sales.Page(frame.PageOptions{SortBy: "revenue", Limit: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(lowest.Rows)
	if err := sales.Write(os.Stdout, frame.WriteOptions{Format: frame.CSV}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [[=south -80]]
	// region,revenue
	// north,1200.50
	// '=south,-80.00
}
