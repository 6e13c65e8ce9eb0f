package strategy

import "time"

// commentaryPace is the least time between notices, each of which is stored. A quick reply gets none.
const commentaryPace = 700 * time.Millisecond

// commentary tells the analyst what the model is writing.
//
// No step starts before the reply has ended: until then it may be a draft that a later plan replaces, or be cut off, and
// code that has run cannot be taken back.
type commentary struct {
	notify   func(text string)
	activity func(soFar string) string
	looked   time.Time
	said     string
}

func (c *commentary) hear(soFar string) {
	if time.Since(c.looked) >= commentaryPace {
		c.looked = time.Now()
		c.say(c.activity(soFar))
	}
}

func (c *commentary) say(text string) {
	if text != c.said {
		c.said = text
		c.notify(text)
	}
}
