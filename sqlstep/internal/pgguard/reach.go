package pgguard

// Reach is all that a cleared query refers to, directly or not.
type Reach struct {
	direct []Name
	all    []Name
	judge  *Judge
}

// All lists every name that the query reaches.
func (r Reach) All() []Name { return r.all }

// Read lists the relations that are read with the caller's own rights: by the query, or by a function that it reaches
// and that is not a SECURITY DEFINER. What a view reads is left out.
func (r Reach) Read() (relations []Name) {
	add := func(names []Name) {
		for _, name := range names {
			if name.Kind == Relation {
				relations = append(relations, name)
			}
		}
	}
	add(r.direct)
	for _, name := range r.all {
		if found := r.judge.found(name); name.Kind != Relation && !found.runsAsOwner {
			add(found.names)
		}
	}
	return relations
}
