package run

import (
	"context"
	"errors"

	"github.com/orangu/orangu/inference"
)

// Server is where a model runs.
type Server interface {
	// Endpoint names it, without credentials.
	Endpoint() string
	Discover(ctx context.Context) (inference.Profile, error)
}

// Discovery is what is known of a model before a review.
type Discovery struct {
	Profile inference.Profile
	// Outage is why the server cannot be asked now, if it cannot.
	Outage error
}

// Discover learns about a server's model. If the server is out of reach, the profile is the one that it last gave,
// so that the answers which it gave then still count. The error is for a model that is not set up.
func Discover(ctx context.Context, server Server, cache Cache) (Discovery, error) {
	profile, err := server.Discover(ctx)
	key := hash("model", server.Endpoint(), profile.Model)
	if err == nil {
		remember(cache, key, profile)
		return Discovery{Profile: profile}, nil
	}
	_, isFault := errors.AsType[*inference.Error](err)
	if !isFault && ctx.Err() == nil {
		return Discovery{}, err
	}
	if last, found := recall[inference.Profile](cache, key); found {
		profile = last
	}
	return Discovery{Profile: profile, Outage: err}, nil
}
