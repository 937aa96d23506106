package listing

import "strings"

// Summary is what holds for all the workloads, whatever the filter.
type Summary struct {
	Tally             Tally
	Changed, Outdated int
	Widths            Widths // of the widest cells

	// A column that is the same in every row tells nothing. A rejected pod's empty cells do not count.
	ManyProjects, ManyPlaces, ManyIdentities, ManySCCs bool
	ManyRepositories                                   bool
	// Twins is true if only their places tell some rows apart.
	Twins bool
	// CommonDir is the folders that every place starts with.
	CommonDir string
}

func summarize(items []Item) (sum Summary) {
	if len(items) == 0 {
		return sum
	}
	first := &items[0]
	var admitted *Item
	sum.CommonDir = first.Place[:strings.LastIndex(first.Place, "/")+1]
	for i := range items {
		item := &items[i]
		sum.count(item)
		if admitted == nil && item.Result.Admission.Admitted {
			admitted = item
		}
		if item.Result.Admission.Admitted {
			sum.ManySCCs = sum.ManySCCs || item.Result.Admission.SCC != admitted.Result.Admission.SCC
			sum.ManyIdentities = sum.ManyIdentities || item.User != admitted.User || item.UID != admitted.UID
		}
		sum.ManyProjects = sum.ManyProjects || item.Result.Namespace != first.Result.Namespace
		sum.ManyPlaces = sum.ManyPlaces || item.Place != first.Place
		sum.Twins = sum.Twins || i > 0 && item.Name == items[i-1].Name && item.Result.Namespace == items[i-1].Result.Namespace
		sum.ManyRepositories = sum.ManyRepositories || item.Result.Repository != first.Result.Repository
		for !strings.HasPrefix(item.Place, sum.CommonDir) {
			sum.CommonDir = sum.CommonDir[:strings.LastIndex(sum.CommonDir[:len(sum.CommonDir)-1], "/")+1]
		}
	}
	return sum
}

func (sum *Summary) count(item *Item) {
	sum.Tally[item.rank]++
	if item.Was != nil {
		sum.Changed++
	}
	if item.Outdated {
		sum.Outdated++
	}
	all, own := sum.Widths, item.Widths
	sum.Widths = Widths{
		Name: max(all.Name, own.Name), Namespace: max(all.Namespace, own.Namespace), Place: max(all.Place, own.Place),
		User: max(all.User, own.User), UID: max(all.UID, own.UID), SCC: max(all.SCC, own.SCC),
	}
}
