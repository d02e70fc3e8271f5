# What the system needs to know of Warproom: services and their users, the menu entry, and AppArmor's profile.
function(warproom_install_service package service)
  warproom_install_filled_in(${package} warproom-${service}.service.in lib/systemd/system)
  install(FILES warproom-${service}.sysusers DESTINATION lib/sysusers.d RENAME warproom-${service}.conf
          COMPONENT ${package})
endfunction()

warproom_install_service(hub hub)
if(WARPROOM_WITH_CUDA)
  warproom_install_service(client agent)
  warproom_install_service(node node)
  # Not in /etc/apparmor.d, where an AppArmor before version 4 would fail on it.
  warproom_install_filled_in(node warproom.apparmor.in share/warproom)
endif()
if(WARPROOM_WITH_DESKTOP)
  warproom_install_filled_in(desktop warproom.desktop.in share/applications)
  install(FILES ../icons/logo.svg DESTINATION share/icons/hicolor/scalable/apps RENAME warproom.svg COMPONENT desktop)
endif()
