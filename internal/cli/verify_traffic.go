package cli

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/verify/traffic"
)

// trafficArgument is one of the flags that exercise a container. They count in the order given.
type trafficArgument struct{ flag, value string }

var trafficReaders = map[string]func(string) ([]traffic.Step, error){
	"request": oneStep(traffic.Request), "requests": traffic.ReadFile, "exec": oneStep(traffic.Exec),
}

func oneStep(read func(string) (traffic.Step, error)) func(string) ([]traffic.Step, error) {
	return func(text string) ([]traffic.Step, error) {
		step, err := read(text)
		return []traffic.Step{step}, err
	}
}

func (f *runFlags) addTrafficFlags() {
	add := func(name, usage string) {
		f.set.Func(name, usage, func(value string) error {
			f.traffic = append(f.traffic, trafficArgument{name, value})
			return nil
		})
	}
	add("request", "once it is up, send this `REQUEST`: 'METHOD [:PORT]/PATH [BODY]'")
	add("requests", "once it is up, send the requests in this .http `FILE`")
	add("exec", "once it is up, run this `COMMAND` in it")
}

func (f *runFlags) readTraffic() (all []traffic.Step, err error) {
	for _, given := range f.traffic {
		steps, err := trafficReaders[given.flag](given.value)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", given.flag, err)
		}
		all = append(all, steps...)
	}
	return all, nil
}
