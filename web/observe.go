package web

import (
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/adaptor"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"quern/web/internal/api"
)

// newObserver measures requests by route, never by path, which would make a series of every id.
func newObserver(registry prometheus.Registerer, h *handlers) fiber.Handler {
	requests := promauto.With(registry).NewHistogramVec(
		prometheus.HistogramOpts{Name: "quern_http_request_seconds", Help: "Time to answer a request."}, []string{"method", "route", "status"})
	return func(c *fiber.Ctx) (err error) {
		began := time.Now()
		if err = c.Next(); err != nil {
			err = h.problem(c, err)
		}
		requests.WithLabelValues(c.Method(), c.Route().Path, strconv.Itoa(c.Response().StatusCode())).Observe(time.Since(began).Seconds())
		return err
	}
}

func (h *handlers) GetMetrics(c *fiber.Ctx) error {
	metrics, err := h.service.Metrics(c.UserContext(), callerOf(c))
	if err != nil {
		return err
	}
	return adaptor.HTTPHandler(promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))(c)
}

func (h *handlers) GetHealth(c *fiber.Ctx) error { return c.JSON(fiber.Map{"status": "ok"}) }

func (h *handlers) GetReadiness(c *fiber.Ctx) error {
	if err := h.service.Ready(c.UserContext()); err != nil {
		return fiber.NewError(fiber.StatusServiceUnavailable, "Not ready: "+err.Error()+".")
	}
	return h.GetHealth(c)
}

func (h *handlers) GetOpenAPI(c *fiber.Ctx) error { return c.Type("json").Send(api.Document) }
