package chartspec_test

import (
	"encoding/json"
	"fmt"
	"log"

	"quern/chartspec"
	"quern/frame"
)

func ExampleBuild() {
	orders, err := frame.New(
		[]frame.Column{{Name: "region", Type: frame.Text}, {Name: "order_count", Type: frame.Integer}},
		[][]any{{"north", 3}, {"south", 5}},
	)
	if err != nil {
		log.Fatal(err)
	}
	chart, err := chartspec.Build(orders, chartspec.Hint{Y: "revenue"})
	if err != nil {
		log.Fatal(err)
	}
	var spec struct {
		Description string
		Mark        struct{ Type string }
	}
	if err := json.Unmarshal(chart.Spec, &spec); err != nil {
		log.Fatal(err)
	}
	fmt.Println(spec.Mark.Type, "-", spec.Description)
	fmt.Println(chart.Note)
	// Output:
	// bar - Order count by region
	// The table has no column “revenue”.
}
