package files

import "context"

// Project says where its files are, and which of them a model must stay away from.
type Project interface {
	Root() string
	Protected(ctx context.Context) (private, guarded []string)
}

// Of returns a project's files, as a model may see and change them.
func Of(ctx context.Context, project Project) Tree {
	private, guarded := project.Protected(ctx)
	return Tree{Dir: project.Root(), Private: private, Guarded: guarded}
}
