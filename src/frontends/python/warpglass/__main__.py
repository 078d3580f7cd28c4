from warpglass.command import main

main()
