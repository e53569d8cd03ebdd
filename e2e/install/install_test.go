// Package install_test uses Porthole as installed, far from any checkout.
package install_test

import (
	"bufio"
	"bytes"
	"context"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

const (
	releaseVariable = "PORTHOLE_E2E_RELEASE"
	packageName     = "porthole_1.2.3_linux_" + runtime.GOARCH
)

func TestMain(m *testing.M) {
	rig.Prepare(releaseVariable, "e2e/install/install-from-clone")
	rig.Main(m)
}

func TestInstall(t *testing.T) {
	defer os.RemoveAll(released())
	rig.Run(t, "Install")
}

func released(elements ...string) string {
	return filepath.Join(os.Getenv(releaseVariable), filepath.Join(elements...))
}

func shell(script string, args ...string) string {
	GinkgoHelper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir = released()
	return rig.Finish(cmd).OK()
}

// dpkg works on a system of its own, which has nothing installed but an AppArmor of Ubuntu 24.04's age.
func dpkg(system string, args ...string) {
	GinkgoHelper()
	shell(`system=$PWD/$1; shift
		mkdir -p "$system/var/lib/dpkg" "$system/etc/apparmor.d/abi"
		touch "$system/etc/apparmor.d/abi/4.0"
		dpkg --root "$system" --log /dev/null --force-script-chrootless --force-depends "$@"`, append([]string{system}, args...)...)
}

const signUp = `<title>Shop</title><body style="background: lime"><input aria-label="Email" id="email">
	<button onclick="tell('signed up ' + email.value)">Sign up</button>`

// expectMainJob leaves the shop's page open.
func expectMainJob(u *user) {
	GinkgoHelper()
	Expect(u.run("--version").OK()).To(Equal("porthole 1.2.3\n"))
	shop := rig.ServePage(signUp)
	agent := rig.Connect(u.command(context.Background(), "mcp"))
	agent.Navigate(shop.URL("/"))
	agent.Fill("label=Email", "ada@shop.test")
	agent.Click("text=Sign up")
	shop.Hears("signed up ada@shop.test")
	agent.Do("browser_screenshot", rig.Args{"path": "shop.png"})
	saved, err := os.ReadFile(filepath.Join(u.project(), "shop.png"))
	Expect(err).NotTo(HaveOccurred())
	Expect(limeShare(saved)).To(BeNumerically(">", 0.9))
}

func expectPaneToShowTheShop(u *user) {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), 4*rig.Patience)
	defer cancel()
	pane := u.command(ctx, "pane", "--print-url")
	pane.Stderr = GinkgoWriter
	output, err := pane.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(pane.Start()).To(Succeed())
	DeferCleanup(func() { _ = pane.Wait() })
	url, err := bufio.NewReader(output).ReadString('\n')
	Expect(err).NotTo(HaveOccurred())

	ctx, quit := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.WindowSize(1200, 700))...)
	defer quit()
	window, leave := chromedp.NewContext(ctx)
	defer leave()
	Expect(chromedp.Do(window, chromedp.Navigate(strings.TrimSpace(url)))).To(Succeed())
	Eventually(func(g Gomega) {
		picture, err := chromedp.Call(window, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(limeShare(picture.Data)).To(BeNumerically(">", 0.2))
	}).Should(Succeed())
}

// limeShare is how much of a picture has the colour of the shop's page.
func limeShare(file []byte) (float64, error) {
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return 0, err
	}
	size, lime := picture.Bounds().Size(), 0
	for i := range size.X * size.Y {
		if c := color.RGBAModel.Convert(picture.At(i%size.X, i/size.X)).(color.RGBA); c.G > 240 && c.R < 20 && c.B < 20 {
			lime++
		}
	}
	return float64(lime) / float64(size.X*size.Y), nil
}

var _ = Describe("An ordinary user", func() {
	It("runs the main job and the pane from the .deb", func() {
		dpkg("system", "--install", "dist/"+packageName+".deb")
		u := newUser(released("system/usr/bin"))
		expectMainJob(u)
		expectPaneToShowTheShop(u)
	})

	It("runs the main job and the pane after make install in a clone", func() {
		u := newUser(released("my prefix/bin"))
		expectMainJob(u)
		expectPaneToShowTheShop(u)
	})

	It("runs the main job after go install alone, and is told what the pane needs", func() {
		Expect(os.ReadDir(released("gobin"))).To(HaveLen(1))
		u := newUser(released("gobin"))
		expectMainJob(u)
		pane := u.run("pane", "--print-url")
		Expect(pane.Code).To(Equal(1))
		Expect(pane.Stderr).To(ContainSubstring("porthole-pane"))
	})
})

var _ = Describe("The packages", func() {
	It("hold the same files, under checksums", func() {
		shell(`(cd dist && sha256sum --check porthole_1.2.3_linux.sha256)
			tar -xzf "dist/$1.tar.gz"
			dpkg-deb --extract "dist/$1.deb" deb
			rm -r deb/usr/share/porthole deb/usr/share/zsh/vendor-completions
			diff --recursive "$1" deb/usr`, packageName)
		Expect(shell(`"$1/bin/porthole" --version`, packageName)).To(Equal("porthole 1.2.3\n"))
		for _, file := range []string{"bash-completion/completions/porthole", "doc/porthole/docs/install.md"} {
			Expect(released(packageName, "share", file)).To(BeARegularFile())
		}
	})

	It("depend on what the sandbox needs, and bring Ubuntu's AppArmor profile for as long as they are installed", func() {
		deb := "dist/" + packageName + ".deb"
		Expect(shell(`dpkg-deb --field "$1" Version Depends`, deb)).To(MatchRegexp(`Version: 1\.2\.3\nDepends: bubblewrap .*chromium`))
		dpkg("ubuntu", "--install", deb)
		profile := released("ubuntu/etc/apparmor.d/porthole")
		target, err := os.Readlink(profile)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.ReadFile(released("ubuntu", target))).To(MatchRegexp(`profile porthole /usr/bin/porthole .*\s+userns,`))

		dpkg("ubuntu", "--remove", "porthole")
		Expect(os.Lstat(profile)).Error().To(MatchError(os.ErrNotExist))
	})
})
