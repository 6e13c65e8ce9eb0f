package pyexec_test

import (
	"context"
	"fmt"
	"log"

	"quern/frame"
	"quern/internal/local"
	"quern/pyexec"
)

func Example() {
	ctx := context.Background()
	runtime, err := local.Install(ctx, local.Analysis, nil)
	if err != nil {
		log.Fatal(err)
	}
	pool, err := pyexec.Start(ctx, pyexec.Options{Runtime: runtime})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()
	session := pool.Session(pyexec.SessionOptions{})
	defer session.Close()

	orders, _ := frame.New([]frame.Column{{Name: "total", Type: frame.Integer}}, [][]any{{10}, {20}, {90}})
	outcome, err := session.Run(ctx, pyexec.Step{
		Code:   "result = {'median': orders.total.median()}",
		Inputs: []pyexec.Input{{Name: "orders", Frame: orders}},
	})
	fmt.Println(outcome.Table.Value(0, 0), err)

	_, err = session.Run(ctx, pyexec.Step{Code: "import os; os.system('id')"})
	fmt.Println(err)
	// Output:
	// 20 <nil>
	// CODE_ERROR: PermissionError: the analysis sandbox cannot start programs or processes (line 1: import os; os.system('id'))
}
