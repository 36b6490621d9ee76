package run

import (
	"context"
	"errors"

	"github.com/orangu/orangu/inference"
)

// Server is where a model runs.
type Server interface {
	// Endpoint returns the server's address, without credentials.
	Endpoint() string
	Discover(ctx context.Context) (inference.Profile, error)
}

// Discovery is what is known of a model before a review.
type Discovery struct {
	Profile inference.Profile
	// Outage is why the server cannot be asked now, if it cannot.
	Outage error
}

// Discover asks a server about its model. If the server is unreachable, it uses the last cached profile, so that the
// model's cached answers can still be used. It returns an error only if the model is not set up.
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
